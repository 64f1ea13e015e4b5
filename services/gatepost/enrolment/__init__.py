"""Teaching a site its permits, makes and models, without torch."""
