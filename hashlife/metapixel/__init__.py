"""This package runs Life inside Life, with Brice Due's OTCA metapixel. One metapixel is called a *tile*."""
