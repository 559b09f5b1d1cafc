"""The steps by which `LocalReader` gets from text to a meaning."""
