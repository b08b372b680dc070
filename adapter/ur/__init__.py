"""The UR API, as programs see it. It validates, counts and checks, then calls an adapter."""
