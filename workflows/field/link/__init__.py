"""The HTTPS link over which phones and relays send their packages."""
