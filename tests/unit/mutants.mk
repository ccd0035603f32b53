# Builds and runs the unit test of one folder, src/$(PART), as quickly as can be: `make mutate` does
# so for each mutant. The rest of proctor comes from the archives in build/.
out = build/mutants
libraries = glib-2.0 json-c libxxhash
CFLAGS := -std=gnu11 -pipe -fsanitize=bounds-strict -fsanitize-undefined-trap-on-error \
	-Isrc -DTESTS_FOLDER='"tests"' $(shell pkg-config --cflags $(libraries))
LDLIBS := build/libproctor_core.a build/libproctor_os.a $(shell pkg-config --libs $(libraries)) -lm
LDFLAGS := $(foreach options,$(wildcard tests/unit/test_$(PART).link),-Wl,@$(options))
objects = $(patsubst %.c,$(out)/%.o,tests/unit/test_$(PART).c $(wildcard src/$(PART)/*.c))

run: $(out)/test_$(PART)
	$< --tap

$(out)/test_$(PART): $(objects)
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(out)/%.o: %.c | $(out)/ready.h.gch
	mkdir -p $(@D)
	$(CC) $(CFLAGS) -include $(out)/ready.h -MMD -c -o $@ $<

$(out)/ready.h.gch:
	mkdir -p $(@D)
	printf '#include <%s>\n' glib.h glib/gstdio.h >$(out)/ready.h
	$(CC) $(CFLAGS) -o $@ $(out)/ready.h

-include $(objects:.o=.d)
