# weir export
