"""From a picture to an analysis: vehicles, plates, stickers and makes."""
