CFLAGS = -O2 -g -Wall -Wextra -Wshadow -Wconversion -Wcast-qual \
  -Wstrict-prototypes -Wdeclaration-after-statement -Werror
objects = src/main.o src/app.o src/store.o

app: $(objects)
	$(CC) $(objects) -o $@

%.o: %.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -Iinclude -MMD -MP -c $< -o $@
