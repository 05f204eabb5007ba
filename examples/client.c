/* A lockstep controller in C99 with no library but POSIX sockets. It moves the axis of slide.yaml until the light
 * barrier is blocked. docs/protocol.md explains the bytes.
 *
 *     plantsim serve examples/slide.yaml &
 *     cc examples/client.c -o client && ./client 127.0.0.1 9750
 *
 * A plant's token is taken from the environment variable PLANTSIM_TOKEN.
 */
#define _POSIX_C_SOURCE 200809L
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static uint8_t frame[1 << 20], *at, *end; /* a request is built here, and its answer is read here */

static void fail(const char *why) { fprintf(stderr, "%s\n", why); exit(1); }

/* Writing msgpack. The plant takes any width, so one form of each type will do. */
static void put(uint64_t number, int bytes) { while (bytes--) *at++ = (uint8_t)(number >> 8 * bytes); }
static void put_map(int pairs) { put(0xde, 1); put(pairs, 2); }
static void put_array(int items) { put(0xdc, 1); put(items, 2); }
static void put_int(int32_t number) { put(0xd2, 1); put((uint32_t)number, 4); }
static void put_float(double number) { uint64_t bits; memcpy(&bits, &number, 8); put(0xcb, 1); put(bits, 8); }
static void put_text(const char *text) {
    size_t length = strlen(text);
    if (length > 1024) fail("a text is too long");
    put(0xda, 1); put(length, 2); memcpy(at, text, length); at += length;
}
static void begin(const char *type, int more_pairs) {
    at = frame + 4; put_map(1 + more_pairs); put_text("type"); put_text(type);
}

/* Reading msgpack. A map or an array is only a count, and its items follow it. */
typedef struct { enum { NIL, NUMBER, TEXT, ARRAY, MAP } kind; double number; size_t count; uint8_t *start; } Item;

static uint8_t *take(size_t bytes) {
    if (bytes > (size_t)(end - at)) fail("the answer is cut short");
    return (at += bytes) - bytes;
}
static uint64_t get(int bytes) { uint64_t number = 0; while (bytes--) number = number << 8 | *take(1); return number; }

static Item next(void) {
    Item item = {NUMBER, 0, 0, NULL};
    int tag = (int)get(1);
    if (tag <= 0x7f) item.number = tag;
    else if (tag <= 0x8f) item.kind = MAP, item.count = tag - 0x80;
    else if (tag <= 0x9f) item.kind = ARRAY, item.count = tag - 0x90;
    else if (tag <= 0xbf) item.kind = TEXT, item.count = tag - 0xa0;
    else if (tag >= 0xe0) item.number = tag - 256;
    else if (tag == 0xc0) item.kind = NIL;
    else if (tag == 0xc2 || tag == 0xc3) item.number = tag == 0xc3;
    else if (tag == 0xcb) { uint64_t bits = get(8); memcpy(&item.number, &bits, 8); }
    else if (tag >= 0xcc && tag <= 0xcf) item.number = (double)get(1 << (tag - 0xcc));
    else if (tag >= 0xd0 && tag <= 0xd3) {
        uint64_t sign = (uint64_t)1 << ((8 << (tag - 0xd0)) - 1);
        item.number = (double)(int64_t)((get(1 << (tag - 0xd0)) ^ sign) - sign);
    }
    else if (tag >= 0xd9 && tag <= 0xdb) item.kind = TEXT, item.count = get(1 << (tag - 0xd9));
    else if (tag >= 0xdc) item.kind = tag < 0xde ? ARRAY : MAP, item.count = get(tag & 1 ? 4 : 2);
    else fail("the answer has a type that the plant never sends");
    item.start = item.kind == TEXT ? take(item.count) : at;
    return item;
}

static void skip(size_t items) {
    while (items--) {
        Item item = next();
        items += item.kind == MAP ? 2 * item.count : item.kind == ARRAY ? item.count : 0;
    }
}
static int is(Item item, const char *text) {
    return item.kind == TEXT && item.count == strlen(text) && !memcmp(item.start, text, item.count);
}
static Item find(Item map, const char *key) {
    at = map.start;
    for (size_t pair = 0; map.kind == MAP && pair < map.count; pair++, skip(1))
        if (is(next(), key)) return next();
    fprintf(stderr, "the answer has no '%s'\n", key);
    exit(1);
}

/* TCP is a stream: one call may move only a part of the bytes. */
static void move(int plant, size_t bytes, int sending) {
    for (ssize_t moved, done = 0; (size_t)done < bytes; done += moved) {
        moved = sending ? write(plant, frame + done, bytes - done) : read(plant, frame + done, bytes - done);
        if (moved <= 0) fail("lost the plant");
    }
    at = frame, end = frame + bytes;
}

static Item ask(int plant) {
    size_t length = at - frame - 4;
    at = frame; put(length, 4);
    move(plant, 4 + length, 1);
    move(plant, 4, 0);
    if ((length = get(4)) > sizeof frame) fail("the answer is too long");
    move(plant, length, 0);
    Item answer = next();
    if (is(find(answer, "type"), "error")) {
        Item why = find(answer, "message");
        fprintf(stderr, "refused: %.*s\n", (int)why.count, (char *)why.start);
        exit(1);
    }
    return answer;
}

int main(int argc, char **argv) {
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM}, *found;
    if (argc != 3 || getaddrinfo(argv[1], argv[2], &wanted, &found)) fail("usage: client HOST PORT");
    int plant = socket(found->ai_family, SOCK_STREAM, 0), on = 1;
    if (connect(plant, found->ai_addr, found->ai_addrlen)) fail("cannot connect");
    freeaddrinfo(found);
    setsockopt(plant, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);

    const char *token = getenv("PLANTSIM_TOKEN");
    begin("hello", token ? 4 : 3);
    put_text("version"); put_int(1);
    put_text("clock"); put_text("lockstep");
    put_text("subscribe"); put_array(2); put_text("x.position"); put_text("eye.blocked");
    if (token) { put_text("token"); put_text(token); }
    double cycle = find(ask(plant), "cycle").number;

    for (double setpoint = 0; setpoint < 500; setpoint += 100 * cycle) { /* mm, at 100 mm/s */
        begin("cycle", 1);
        put_text("set"); put_map(1); put_text("x.setpoint"); put_float(setpoint);
        Item state = ask(plant), values = find(state, "values");
        if (find(state, "events").count) fail("the plant has raised an alarm");
        if (find(values, "eye.blocked").number) {
            printf("blocked at x = %.1f mm after %.2f s\n", find(values, "x.position").number, find(state, "time").number);
            for (int waited = 0; waited < 10; waited++) { /* leave the axis at rest */
                begin("cycle", 0);
                ask(plant);
            }
            return close(plant);
        }
    }
    fail("the light barrier was never blocked");
}
