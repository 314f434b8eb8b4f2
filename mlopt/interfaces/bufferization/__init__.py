"""What a dialect needs in order to say how its ops bufferize. Start with `model`."""
