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
#include "lists/remarks.h"
#include "lists/syntax.h"
#include "report/terminal.h"

enum holds {
	HOSTS = 1,
	PREFIXES = 2,
	RANGES = 4,
	IPV6 = 8,
	FLOWS = 16,
	WIDE = 32, /* no prefix is so narrow that its size could be a score */
	NETWORKS = PREFIXES | WIDE,
	SPANS = HOSTS | PREFIXES | RANGES
};

/*
 * In a row, %E is the entry, %F and %L its first and last address, %N its prefix length, %M its
 * netmask and %C its count. %f and %l are its ends as numbers, and %R is any number.
 * Rows of @other are mixed in, and block nothing.
 */
static const struct layout {
	const char *form, *head, *row, *tail;
	unsigned int holds;
	const char *other;
	struct read_options options;
} layouts[] = {
	{ "plain", "", "%E", "", .holds = HOSTS },
	{ "plain", "# 203.0.113.1", "%E", "", .holds = SPANS | IPV6 | FLOWS },
	{ "plain", "; list", "  %E ; see 203.0.113.1, 203.0.113.2", "",
	  .holds = SPANS | IPV6 | FLOWS },
	{ "plain", "", "%E\t7", "", .holds = SPANS | IPV6 },
	{ "plain", "", "%E:8080 us-a +", "", .holds = HOSTS },
	{ "plain", "", "%F \xe2\x80\x93 %L", "", .holds = SPANS | IPV6 },
	{ "DShield", "", "%F\t%L\t%N\t5\tname", "", .holds = PREFIXES },
	{ "PeerGuardian", "", "203.0.113.1 org - x: #4:%F-%L", "", .holds = SPANS },
	{ "eMule", "", "%F - %L , 100 , name, 203.0.113.1", "", .holds = SPANS },
	{ "CSV", "seen,ip,note", "2024-01-01,%E,203.0.113.1", "", .holds = SPANS | IPV6 | FLOWS },
	{ "CSV", "\"ip\";\"why\"", "\"%E\";\"two\nlines;\n203.0.113.1\"", "",
	  .holds = SPANS | IPV6 },
	{ "CSV", "", "7\t%E", "", .holds = SPANS | IPV6 },
	{ "JSON", "", "{\"cidr\":\"%E\",\"comment\":\"203.0.113.1\"}", "",
	  .holds = SPANS | IPV6 | FLOWS },
	{ "JSON", "{\"result\": {\"cidrs\": [", "\"%E\",", "null]}}", .holds = SPANS | IPV6 },
	{ "JSON", "{", "\"%E\": {\"peer\": \"203.0.113.1\"},", "\"count\": 1}",
	  .holds = SPANS | IPV6 },
	{ "ipset", "create bl hash:net", "add bl %E timeout 0 comment \"a b\"", "",
	  .holds = SPANS },
	{ "nft", "", "add element inet t bl { %E }", "", .holds = SPANS | IPV6 },
	{ "nft", "define bl = {", "\t%E,", "}", .holds = SPANS | IPV6 },
	{ "hosts.deny", "", "sshd, ftpd: \\\n [%E] : deny", "", .holds = HOSTS | PREFIXES | IPV6 },
	{ "hosts.deny", "", "all: %E", "", .holds = HOSTS | PREFIXES },
	{ "nginx", "", "deny %E; # 203.0.113.1", "", .holds = HOSTS | PREFIXES | IPV6 },
	{ "MikroTik", "/ip firewall address-list", "add list=bl address=\\\n    %E", "",
	  .holds = SPANS | IPV6 },
	{ "plain", "", "%E\t%R 2024-01-01 Some Name", "", .holds = SPANS | IPV6 },
	{ "plain", "", "%E %R 2024-01-01 deny", "", .holds = SPANS | IPV6,
	  .other = "%E %R 2024-01-01 allow" },
	{ "plain", "", "%E REJECT go away", "", .holds = HOSTS | PREFIXES | IPV6,
	  .other = "%E OK" },
	{ "plain", "", "%E deny", "", .holds = HOSTS | PREFIXES | IPV6, .other = "%E allow" },
	{ "plain", "", "\t%E\t1;", "", .holds = HOSTS | PREFIXES | IPV6, .other = "\t%E\t0;" },
	{ "plain", "", "%E", "", .holds = SPANS | IPV6, .other = "!%E" },
	{ "plain", "", "%F to %L", "", .holds = SPANS | IPV6 },
	{ "plain", "", "%F netmask %M", "", .holds = PREFIXES },
	{ "plain", "", "   %R %E", "", .holds = SPANS | IPV6 },
	{ "CSV", "", "%F\t%N\t64496", "", .holds = NETWORKS | IPV6,
	  .options = { .column = "1/2" } },
	{ "CSV", "", "%F %C", "", .holds = NETWORKS, .options = { .column = "1+2" } },
	{ "CSV", "", "%R,%E,block,%R", "", .holds = SPANS | IPV6, .other = "%R,%E,allow,%R" },
	{ "CSV", "netmask,ip,hits,action", "%M,%F,%R,drop", "", .holds = PREFIXES,
	  .other = "%M,%F,%R,permit" },
	{ "CSV", "start_ip;end_ip;score", "%F;%L;%R", "", .holds = SPANS | IPV6 },
	{ "CSV", "", "%F\t%L\t64496\tXA\tName", "", .holds = NETWORKS | IPV6,
	  .other = "%F\t%L\t64497\tXB\tXA", .options = { .country = "xa" } },
	{ "CSV", "", "%F\t%L\t64496\tXA\tName", "", .holds = NETWORKS,
	  .other = "%F\t%L\t164496\tXA\t64496", .options = { .asn = "AS64496" } },
	{ "CSV", "", "\"%f\",\"%l\",\"XA\",\"Aland, XB\"", "", .holds = NETWORKS,
	  .other = "\"%f\",\"%l\",\"XB\",\"Bland,\nXA\"", .options = { .country = "xa" } },
	{ "CSV", "name,network,score", "\"a, 1\",%E,50", "", .holds = SPANS | IPV6,
	  .other = "\"b,99,99\",%E,49.5", .options = { .where = "score>=50" } },
	{ "registry", "", "arin|XA|ipv4|%F|%C|20100101|allocated", "", .holds = SPANS,
	  .other = "arin|XB|ipv4|%F|%C|20100101|allocated", .options = { .country = "xa" } },
	{ "JSON", "[", "{\"end\": \"%L\", \"hits\": %R, \"start\": \"%F\"},", "{}]",
	  .holds = SPANS | IPV6,
	  .other = "{\"start\": \"%F\", \"end\": \"%L\", \"action\": \"allow\"}," },
	{ "JSON", "", "{\"ip\": \"%F\", \"cidr\": %N, \"reports\": [{\"id\": %R}]}", "",
	  .holds = HOSTS | PREFIXES | IPV6, .other = "{\"whitelisted\": true, \"ip\": \"%E\"}" },
	{ "JSON", "{\"all\": [", "{\"nets\": [\"%E\"], \"geo\": {\"cc\": \"XA\"}},", "{}]}",
	  .holds = SPANS | IPV6, .other = "{\"nets\": [\"%E\"], \"geo\": {\"cc\": \"XB\"}},",
	  .options = { .country = "xa" } },
	{ "iptables", "*filter", "-A INPUT -s %E -m comment --comment \"%R\" -j DROP", "COMMIT",
	  .holds = HOSTS | PREFIXES | IPV6, .other = "-A INPUT -s %E -j ACCEPT" },
	{ "Apache", "<RequireAll>", "Require not ip %E", "</RequireAll>",
	  .holds = HOSTS | PREFIXES | IPV6, .other = "Require ip %E" },
	{ "Apache", "Order deny,allow", "Deny from %E", "", .holds = HOSTS | PREFIXES | IPV6,
	  .other = "Allow from %E" },
	{ "Tor", "", "ExitNode %R\nExitAddress %E 2024-01-01 00:00:00", "", .holds = HOSTS },
	{ "MikroTik", ":local all {", "{ \"%E\" };",
	  "}\n:foreach a in=$all do={ /ip firewall address-list add list=bl address=$a }",
	  .holds = SPANS | IPV6 },
};

static unsigned short seed[3] = { 7 };

static bool chance(unsigned int one_in)
{
	return nrand48(seed) % one_in == 0;
}

/* Those that block are in an odd /8, and the others in an even one. */
static struct bw_span random_span(enum bw_family family, unsigned int holds)
{
	struct bw_addr addr = { { (0x02000000 + nrand48(seed) % 0x70000000) | 0x01000000 } };
	struct bw_span span;

	for (size_t i = 1; family == BW_IPV6 && i < ARRAY_SIZE(addr.word); i++)
		addr.word[i] = chance(3) ? 0 : jrand48(seed);
	if (holds & HOSTS && (!(holds & PREFIXES) || chance(2)))
		return (struct bw_span){ addr, addr };
	span = prefix_span(
		&addr, 8 + nrand48(seed) % (family_bits(family) - (holds & WIDE ? 15 : 8)), family);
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

static void print_field(gzFile out, char field, const struct entry *entry)
{
	const uint32_t first = entry->src.first.word[0], last = entry->src.last.word[0];
	struct entry shown = *entry;

	if (field == 'N') {
		gzprintf(out, "%d", span_prefix_length(&entry->src, entry->family));
	} else if (field == 'R') {
		gzprintf(out, "%ld", 200 + nrand48(seed) % 1000 * 2 + 1);
	} else if (strchr("Cfl", field)) {
		gzprintf(out, "%u", field == 'C' ? last - first + 1 : field == 'f' ? first : last);
	} else {
		if (field == 'M')
			shown.src.first.word[0] = ~(first ^ last);
		if (field != 'E')
			shown.src.first = shown.src.last =
				field == 'L' ? shown.src.last : shown.src.first;
		gzputs(out, entry_format(&shown).text);
	}
}

static void print_line(gzFile out, const char *text, const struct entry *entry,
		       const char *line_end)
{
	for (; *text; text++) {
		if (*text == '\n')
			gzputs(out, line_end);
		else if (entry && *text == '%')
			print_field(out, *++text, entry);
		else
			gzputc(out, *text);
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
		struct entry entry = random_entry(layout->holds);

		list_add(list, &entry, 0);
		print_line(out, layout->row, &entry, line_end);
		gzputs(out, chance(20) ? line_end : "");
		if (layout->other && chance(3)) {
			entry.src.first.word[0] ^= 0x01000000;
			entry.src.last.word[0] ^= 0x01000000;
			print_line(out, layout->other, &entry, line_end);
		}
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
	if (list_read(&read, path, &layout->options, &summary, &terminal))
		fail_msg("rows of %s are refused", layout->row);
	if (strcmp(summary.form, layout->form) != 0 || list_count(&read) != count ||
	    summary.skipped_lines || summary.masked_entries)
		fail_msg("rows of %s are misread, as %s", layout->row, summary.form);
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
		read_back(&layouts[i], 20000);
}

static void read_text(struct list *list, const char *text, struct read_options options, int result)
{
	AUTO_CLOSE const int fd = memfd_create("list", 0);
	AUTO_FREE char *path = must_printf("/proc/self/fd/%d", fd);

	dprintf(fd, "%s", text);
	assert_int_equal(list_read(list, path, &options, NULL, &terminal), result);
}

static void each_entry_keeps_its_remark_in_a_list_of_several_files(void **state)
{
	static const char *const files[][2] = {
		{ "192.0.2.0/30 ; SBL1\n", "SBL1" },
		{ "192.0.2.4/30\n", NULL },
		{ "!192.0.2.8\n192.0.2.8/30 # cut\r\n", "cut" },
		{ "network,cc,asn,reason\n192.0.2.12/30,xa,64496,scan\n", "XA AS64496 scan" },
		{ "{\"cidr\": \"192.0.2.16/30\", \"sblid\": \"SBL2\"}", "SBL2" },
		{ "add bl 192.0.2.20/30 comment \"a b\"\n", "a b" },
		{ "deny 192.0.2.24/30; # spam\n", "spam" },
	};
	struct list_cursor cursor = { 0 };
	struct list list = { 0 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		read_text(&list, files[i][0], (struct read_options){ 0 }, 0);
	assert_int_equal(list_count(&list), ARRAY_SIZE(files));
	for (size_t i = 0; list_next(&list, &cursor); i++)
		assert_string_equal(remarks_find(&list, &cursor.entry, cursor.line) ?: "none",
				    files[i][1] ?: "none");
	list_free(&list);
}

static void the_row_that_unblocks_an_address_is_kept(void **state)
{
	struct list list = { 0 };
	struct entry subject, found;
	uint32_t line;
	size_t at = 0;

	(void)state;
	read_text(&list, "2001:db8::/32 # all\n!2001:db8::/64\n!2001:db8:1::/64\n!32.1.13.184\n",
		  (struct read_options){ 0 }, 0);
	assert_null(entry_parse("2001:db8:1::7", strlen("2001:db8:1::7"), &subject, NULL));
	assert_true(remarks_next_exception(&list, &subject, &at, &found, &line));
	assert_string_equal(entry_format(&found).text, "2001:db8:1::/64");
	assert_int_equal(line, 3);
	assert_false(remarks_next_exception(&list, &subject, &at, &found, &line));
	list_free(&list);
}

static void an_allow_file_takes_rows_that_allow_and_no_others(void **state)
{
	const struct read_options strict = { .strict = true }, allows = { .allows = true };
	struct list list = { 0 };

	(void)state;
	read_text(&list, "192.0.2.1 OK\n192.0.2.2 permit\n", strict, 0);
	read_text(&list, "Allow from 192.0.2.3\n", allows, 0);
	read_text(&list, "192.0.2.4 REJECT\n", allows, -1);
	read_text(&list, "192.0.2.0/24\n!192.0.2.5\n", strict, -1);
	assert_int_equal(list_count(&list), 3);
	list_free(&list);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_lists_read_back_in_every_form),
		cmocka_unit_test(lists_longer_than_the_window_read_back_in_every_form),
		cmocka_unit_test(each_entry_keeps_its_remark_in_a_list_of_several_files),
		cmocka_unit_test(the_row_that_unblocks_an_address_is_kept),
		cmocka_unit_test(an_allow_file_takes_rows_that_allow_and_no_others),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
