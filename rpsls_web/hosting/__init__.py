"""Hosting: configuration, the secret key file, sockets and the waitress server."""
