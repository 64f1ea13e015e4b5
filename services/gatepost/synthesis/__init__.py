"""The drawn cars, stickers and camera effects that training, enrolment and the demo share."""
