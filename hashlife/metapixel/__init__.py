"""Life inside Life, with Brice Due's OTCA metapixel."""
