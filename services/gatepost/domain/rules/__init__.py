"""The rules that turn frames into passages and passages into verdicts."""
