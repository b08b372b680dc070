"""The functions of UR, in groups. Each is declared on the method that does its work."""
