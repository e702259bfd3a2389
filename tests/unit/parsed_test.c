// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the command takes from the worker that parsed a download. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmocka.h>

#include "feeds/parsed.h"
#include "lists/diff.h"
#include "lists/syntax.h"

#define STREAM_BYTES 32768

static void add_each_type(struct list *list)
{
	static const char *const lines[] = {
		"192.0.2.1",
		"2001:db8::1",
		"tcp 192.0.2.1:1 -> 192.0.2.2:2",
		"udp [2001:db8::1]:1 -> [2001:db8::2]:2",
		"198.51.100.0/24",
		"2001:db8::/32",
		"udp *:11211 -> *",
		"tcp 192.0.2.0/24 -> *:22",
	};

	for (uint32_t i = 0; i < ARRAY_SIZE(lines); i++) {
		struct entry entry;

		assert_null(entry_parse(lines[i], strlen(lines[i]), &entry, NULL));
		list_add(list, &entry, i + 1);
	}
}

static size_t serialise(const struct list *list, char bytes[STREAM_BYTES])
{
	int ends[2];
	ssize_t size;

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	parsed_send(ends[0], list, &(struct parse_outcome){ 0 });
	size = recv(ends[1], bytes, STREAM_BYTES, MSG_WAITALL);
	close(ends[1]);
	assert_in_range(size, 1, STREAM_BYTES - 1);
	return size;
}

static bool takes_bytes(const char *bytes, size_t size, bool text, struct list *list)
{
	struct parse_outcome outcome;
	int ends[2];
	bool taken;

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	assert_int_equal(write(ends[0], bytes, size), size);
	close(ends[0]);
	taken = parsed_receive(ends[1], 60, text, list, &outcome);
	close(ends[1]);
	assert_true(taken || !list_count(list));
	return taken;
}

static bool takes(const struct list *sent, bool text)
{
	AUTO_LIST struct list received = { 0 };
	char bytes[STREAM_BYTES];

	return takes_bytes(bytes, serialise(sent, bytes), text, &received);
}

static void a_list_arrives_whole_or_not_at_all(void **state)
{
	AUTO_LIST struct list sent = { 0 }, received = { 0 };
	char bytes[STREAM_BYTES], again[STREAM_BYTES];
	size_t size;

	(void)state;
	add_each_type(&sent);
	vec_append(&sent.remarks, "remark", 7, 1);
	size = serialise(&sent, bytes);
	for (size_t cut = sizeof(struct parse_outcome) - 1; cut < size; cut++)
		assert_false(takes_bytes(bytes, cut, false, &received));
	assert_true(takes_bytes(bytes, size, false, &received));
	assert_int_equal(serialise(&received, again), size);
	assert_memory_equal(bytes, again, size);
}

static void a_list_has_text_or_addresses_as_it_is_configured(void **state)
{
	AUTO_LIST struct list addresses = { 0 }, words = { 0 };

	(void)state;
	add_each_type(&addresses);
	list_add_text(&words, "word", 4, 1);
	assert_false(takes(&addresses, true));
	assert_false(takes(&words, false));
	assert_true(takes(&words, true));
	((struct item_text *)words.items[ITEM_TEXT].items)->length = 5;
	assert_false(takes(&words, true));
}

/* An entry is sound if it is the one that its own text stands for. */
static void whatever_damage_is_taken_gives_entries_that_a_file_could_hold(void **state)
{
	AUTO_LIST struct list sent = { 0 };
	unsigned short seed[3] = { 13 };
	const size_t start = sizeof(struct parse_outcome);
	char bytes[STREAM_BYTES];
	unsigned int refused = 0;

	(void)state;
	add_each_type(&sent);
	for (int round = 0; round < 5000; round++) {
		AUTO_LIST struct list received = { 0 };
		const size_t size = serialise(&sent, bytes);

		bytes[start + nrand48(seed) % (size - start)] ^= (char)(1 << nrand48(seed) % 8);
		refused += !takes_bytes(bytes, size, false, &received);
		for (struct list_cursor at = { 0 }; list_next(&received, &at);) {
			const struct entry_text text = entry_format(&at.entry);
			struct entry reread;

			assert_null(entry_parse(text.text, strlen(text.text), &reread, NULL));
			assert_memory_equal(&reread, &at.entry, sizeof(reread));
		}
	}
	assert_in_range(refused, 500, 4500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_list_arrives_whole_or_not_at_all),
		cmocka_unit_test(a_list_has_text_or_addresses_as_it_is_configured),
		cmocka_unit_test(whatever_damage_is_taken_gives_entries_that_a_file_could_hold),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
