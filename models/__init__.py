"""One TOML per member preset. This file lets them ship in the wheel."""
