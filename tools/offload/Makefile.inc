# weir offload
