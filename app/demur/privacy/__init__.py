"""Personal data: erasing every copy of what one person said."""
