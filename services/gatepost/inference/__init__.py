"""Running the models, in this process or on Triton."""
