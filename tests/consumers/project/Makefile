CC = clang-19
PACKAGE = ferry
CFLAGS = -O0 -g -Wall -Werror $(shell pkg-config --cflags $(PACKAGE))
LDLIBS = $(shell pkg-config --libs $(PACKAGE))

main: main.o kernels.o

with_static: main.o libkernels.a
	$(CC) $^ $(LDLIBS) -o $@
