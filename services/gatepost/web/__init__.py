"""What the gateway's and the decision service's HTTP servers share."""
