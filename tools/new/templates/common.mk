# `make` builds the plugin, and `make check` tests it; on another device with DEVICE=gpu.
NAME = @NAME@
DEVICE = auto
CFLAGS ?= -O2 -g -Wall -Wextra

# The Weir that wrote this file or, if that is gone, the one on PATH.
WEIR_PREFIX := @PREFIX@
ifeq ($(shell test -d "$(WEIR_PREFIX)/include/weir" && echo there),)
WEIR_PREFIX := $(shell weir=$$(command -v weir) && dirname "$$(readlink -f "$$weir")")/..
endif
ifeq ($(shell test -d "$(WEIR_PREFIX)/include/weir" && echo there),)
$(error Weir is not found; say where it is installed with make WEIR_PREFIX=FOLDER)
endif
WEIR_LIBDIR = @LIBDIR@
EMBED_KERNEL = @EMBED_KERNEL@

COMPILE = $(CC) -std=gnu11 -D_GNU_SOURCE -ffp-contract=off -I"$(WEIR_PREFIX)/include" \
	$(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
LIBRARIES = -L"$(WEIR_LIBDIR)" -lweir -lm $(LDLIBS)

# Every C file but the test is part of the plugin, and every kernel becomes a header.
SOURCES = $(filter-out $(NAME)_test.c,$(wildcard *.c))
KERNELS = $(patsubst %,%.h,$(wildcard *.cl))

$(NAME).so: $(SOURCES) $(KERNELS) $(wildcard *.h) Makefile
	$(COMPILE) -shared -fPIC -fvisibility=hidden $(SOURCES) -o $@ $(LIBRARIES)

%.cl.h: %.cl
	"$(EMBED_KERNEL)" $< > $@

$(NAME)_test: $(NAME)_test.c check.h Makefile
	$(COMPILE) $< -o $@ $(LIBRARIES)

WITH_WEIR = LD_LIBRARY_PATH="$(WEIR_LIBDIR)$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}" \
	WEIR_PLUGIN_PATH="$$PWD"

check:: $(NAME).so $(NAME)_test
	$(WITH_WEIR) ./$(NAME)_test "$(DEVICE)"

clean:
	rm -f $(NAME).so $(NAME)_test $(KERNELS)

.PHONY: check clean
.DELETE_ON_ERROR:
