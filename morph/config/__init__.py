"""The settings. Each is declared once, as a field of a frozen dataclass; the flags come from the fields."""
