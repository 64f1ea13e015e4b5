"""Works out what an import or its undo would change, and puts that into words."""
