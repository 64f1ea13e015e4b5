"""What a decision sets off: barrier pulses and webhooks."""
