# Builds an example against the Weir that pkg-config finds. It sets PROGRAM, MODEL and KERNEL.
CFLAGS ?= -O2 -Wall -Wextra
WEIR = $(shell pkg-config --variable=exec_prefix weir)/bin/weir
EMBED = $(shell pkg-config --variable=embed_kernel weir)
ACCESSORS = $(MODEL)_$(KERNEL).cl
EMBEDDED = $(addsuffix .h,$(sort $(ACCESSORS) $(wildcard *.cl)))

$(PROGRAM): main.c operator.c problem.h $(MODEL).h $(EMBEDDED)
	$(CC) $(CFLAGS) main.c operator.c -o $@ $(shell pkg-config --cflags --libs weir) \
	    -Wl,-rpath,$(shell pkg-config --variable=libdir weir)

$(MODEL).h: $(MODEL).ini
	$(WEIR) schema $<
$(ACCESSORS): $(MODEL).h ;

%.cl.h: %.cl
	$(EMBED) $< > $@

clean:
	rm -f $(PROGRAM) $(MODEL).h $(ACCESSORS) $(EMBEDDED)

.PHONY: clean
.DELETE_ON_ERROR:
