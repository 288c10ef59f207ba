
check:: $(NAME).so
	$(WITH_WEIR) "$(WEIR_PREFIX)/bin/weir" selftest --device $(NAME) driver
