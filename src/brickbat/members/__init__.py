"""How each kind of member is fitted."""
