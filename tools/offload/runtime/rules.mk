# Builds the kernels and the host code of the moved loops, which the program's own flags stay out of.
has_weir = $(shell test -f "$(WEIR_PREFIX)/include/weir/direct.h" && echo yes)
ifeq ($(has_weir),)
WEIR_PREFIX := $(shell dirname "$$(readlink -f "$$(command -v weir)")")/..
endif
ifeq ($(has_weir),)
$(error Weir is not found; say where it is installed with make WEIR_PREFIX=FOLDER)
endif

WEIR_LIBS = -L"$(WEIR_LIBDIR)" -Xlinker -rpath -Xlinker "$(WEIR_LIBDIR)" -lweir -pthread -ldl
SUPPORT_CFLAGS = -O1
SUPPORT = $(if $(MOVES_LOOPS),$(patsubst %,offload/%.o,loops device launch loop mirror overlap range))

offload/%.o: offload/%.c $(filter-out offload/loops.h,$(wildcard offload/*.h))
	$(CC) -std=gnu11 -D_GNU_SOURCE -fPIC -fvisibility=hidden -I"$(WEIR_PREFIX)/include" \
		$(SUPPORT_CFLAGS) -c $< -o $@

offload/loops.o: $(patsubst %,%.h,$(wildcard kernels/*.cl))

%.cl.h: %.cl
	"$(EMBED_KERNEL)" $< > $@
