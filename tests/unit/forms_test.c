// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "lists/read.h"
#include "lists/syntax.h"

enum holds {
	HOSTS = 1,
	PREFIXES = 2,
	RANGES = 4,
	IPV6 = 8,
	FLOWS = 16,
	SPANS = HOSTS | PREFIXES | RANGES
};

/* In @row, E is the entry, F and L its first and last address, and N its prefix length. */
static const struct layout {
	const char *form, *head, *row, *tail;
	unsigned int holds;
} layouts[] = {
	{ "plain", "", "E", "", HOSTS },
	{ "plain", "# 203.0.113.1", "E", "", SPANS | IPV6 | FLOWS },
	{ "plain", "; list", "  E ; see 203.0.113.1, 203.0.113.2", "", SPANS | IPV6 | FLOWS },
	{ "plain", "", "E\t7", "", SPANS | IPV6 },
	{ "plain", "", "E:8080 us-a +", "", HOSTS },
	{ "plain", "", "F \xe2\x80\x93 L", "", SPANS | IPV6 },
	{ "DShield", "", "F\tL\tN\t5\tname", "", PREFIXES },
	{ "PeerGuardian", "", "203.0.113.1 org - x: #4:F-L", "", SPANS },
	{ "eMule", "", "F - L , 100 , name, 203.0.113.1", "", SPANS },
	{ "CSV", "seen,ip,note", "2024-01-01,E,203.0.113.1", "", SPANS | IPV6 | FLOWS },
	{ "CSV", "\"ip\";\"why\"", "\"E\";\"two\nlines;\n203.0.113.1\"", "", SPANS | IPV6 },
	{ "CSV", "", "7\tE", "", SPANS | IPV6 },
	{ "JSON", "", "{\"cidr\":\"E\",\"comment\":\"203.0.113.1\"}", "", SPANS | IPV6 | FLOWS },
	{ "JSON", "{\"result\": {\"cidrs\": [", "\"E\",", "null]}}", SPANS | IPV6 },
	{ "JSON", "{", "\"E\": {\"peer\": \"203.0.113.1\"},", "\"count\": 1}", SPANS | IPV6 },
	{ "ipset", "create bl hash:net", "add bl E timeout 0 comment \"a b\"", "", SPANS },
	{ "nft", "", "add element inet t bl { E }", "", SPANS | IPV6 },
	{ "nft", "define bl = {", "\tE,", "}", SPANS | IPV6 },
	{ "hosts.deny", "", "sshd, ftpd: \\\n [E] : deny", "", HOSTS | PREFIXES | IPV6 },
	{ "hosts.deny", "", "all: E", "", HOSTS | PREFIXES },
	{ "nginx", "", "deny E; # 203.0.113.1", "", HOSTS | PREFIXES | IPV6 },
	{ "MikroTik", "/ip firewall address-list", "add list=bl address=\\\n    E", "",
	  SPANS | IPV6 },
};

static unsigned short seed[3] = { 7 };

static bool chance(unsigned int one_in)
{
	return nrand48(seed) % one_in == 0;
}

static struct bw_span random_span(enum bw_family family, unsigned int holds)
{
	struct bw_addr addr = { { 0x02000000 + nrand48(seed) % 0x70000000 } };
	struct bw_span span;

	for (size_t i = 1; family == BW_IPV6 && i < ARRAY_SIZE(addr.word); i++)
		addr.word[i] = chance(3) ? 0 : jrand48(seed);
	if (holds & HOSTS && (!(holds & PREFIXES) || chance(2)))
		return (struct bw_span){ addr, addr };
	span = prefix_span(&addr, 8 + nrand48(seed) % (family_bits(family) - 8), family);
	if (holds & RANGES && chance(2))
		span.first = addr;
	return span;
}

static struct entry random_entry(unsigned int holds)
{
	const enum bw_family family = holds & IPV6 && chance(2) ? BW_IPV6 : BW_IPV4;
	struct entry entry = entry_from_span(random_span(family, holds), family);
	const uint16_t port = nrand48(seed);

	if (holds & FLOWS && chance(3))
		entry.scope = (struct bw_scope){ random_span(family, holds),
						 port,
						 port,
						 port / 2,
						 chance(2) ? port / 2 : port,
						 chance(2) ? BW_TCP : BW_UDP };
	return entry;
}

static void print_line(gzFile out, const char *text, const struct entry *entry,
		       const char *line_end)
{
	for (; *text; text++) {
		const bool field = entry && strchr("EFLN", *text);

		if (*text == '\n') {
			gzputs(out, line_end);
		} else if (!field) {
			gzputc(out, *text);
		} else if (*text == 'N') {
			gzprintf(out, "%d", span_prefix_length(&entry->src, entry->family));
		} else {
			struct entry shown = *entry;

			if (*text != 'E')
				shown.src.first = shown.src.last =
					*text == 'F' ? entry->src.first : entry->src.last;
			gzputs(out, entry_format(&shown).text);
		}
	}
	gzputs(out, line_end);
}

static void print_list(int fd, const struct layout *layout, unsigned int count, struct list *list)
{
	const char *line_end = chance(2) ? "\n" : chance(4) ? "\r" : "\r\n";
	gzFile out = gzdopen(dup(fd), chance(4) ? "w1" : "wT");

	gzputs(out, chance(3) ? "\xef\xbb\xbf" : "");
	print_line(out, layout->head, NULL, line_end);
	while (count--) {
		const struct entry entry = random_entry(layout->holds);

		list_add(list, &entry, 0);
		print_line(out, layout->row, &entry, line_end);
		gzputs(out, chance(20) ? line_end : "");
	}
	print_line(out, layout->tail, NULL, "");
	assert_int_equal(gzclose(out), Z_OK);
}

static void read_back(const struct layout *layout, unsigned int count)
{
	AUTO_CLOSE const int fd = memfd_create("list", 0);
	AUTO_FREE char *path = must_printf("/proc/self/fd/%d", fd);
	struct list_cursor expected = { 0 }, actual = { 0 };
	struct list printed = { 0 }, read = { 0 };
	struct read_summary summary;

	print_list(fd, layout, count, &printed);
	if (list_read(&read, path, &(struct read_options){ .strict = true }, &summary))
		fail_msg("rows of %s are refused", layout->row);
	assert_string_equal(summary.form, layout->form);
	assert_int_equal(list_count(&read), count);
	while (list_next(&printed, &expected) && list_next(&read, &actual))
		assert_string_equal(entry_format(&actual.entry).text,
				    entry_format(&expected.entry).text);
	list_free(&printed);
	list_free(&read);
}

static void short_lists_read_back_in_every_form(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		for (unsigned int round = 0; round < 100; round++)
			read_back(&layouts[i], 1 + round % 10);
}

static void lists_longer_than_the_window_read_back_in_every_form(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		read_back(&layouts[i], 30000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_lists_read_back_in_every_form),
		cmocka_unit_test(lists_longer_than_the_window_read_back_in_every_form),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
