"""Turning the files that users bring into a stream of inputs."""
