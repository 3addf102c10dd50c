"""What a participant has agreed to, and erasing them."""
