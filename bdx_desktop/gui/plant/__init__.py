"""The Plant and Live views. Only `menu` is loaded before one of them is wanted."""
