// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Any bytes as a list file. The input's length picks the options, so that seeds are real files. */
#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lists/census.h"
#include "lists/read.h"
#include "lists/remarks.h"
#include "lists/syntax.h"
#include "report/terminal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct read_options choices[] = {
	{ .force = true },
	{ .force = true },
	{ .force = true },
	{ 0 },
	{ .strict = true },
	{ .text = true },
	{ .as_numbers = true },
	{ .column = "ip/cidr,.a.b,1+2", .action_column = "2" },
	{ .format = "rbldnsd" },
	{ .format = "csv", .action_column = "none", .country = "all" },
	{ .force = true, .column = "ip", .set = "block" },
	{ .force = true, .column = "1-2,3", .set = "block,block6" },
	{ .country = "XA,XB" },
	{ .country = "XA", .asn = "64496" },
	{ .where = "3>=5\naction!=x,y" },
	{ .allows = true, .where = "country.iso_code=XA" },
};

static void check_spelling(const struct entry *entry)
{
	const struct entry_text spelled = entry_format(entry);
	struct entry again;
	bool masked;
	const char *error = entry_parse(spelled.text, strlen(spelled.text), &again, &masked);

	assert(!error && !masked);
	assert(!bw_addr_less(&entry->src.last, &entry->src.first));
	/* An exception can leave a piece of an IPv6 range that is all IPv4-mapped. */
	assert(!memcmp(entry, &again, sizeof(again)) || bw_addr_is_mapped(&entry->src.first));
}

static void check_list(const struct list *list)
{
	const struct census census = census_take(list);
	struct list_cursor cursor = { 0 };

	while (list_next(list, &cursor))
		check_spelling(&cursor.entry);
	assert(strlen(remarks_find(list, &cursor.entry, cursor.line) ?: "") <= 120);
	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		AUTO_SPANS struct spans set = { .family = family };

		spans_add_list(&set, list);
		spans_merge(&set);
		assert(!strcmp(spans_count_text(&set, 0).text, census.addresses[family].text));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE const int fd = memfd_create("list", 0);
	AUTO_FREE char *path = must_printf("/proc/self/fd/%d", fd);
	const ssize_t written = write(fd, data, size);
	struct list list = { 0 };
	struct entry entry;

	assert(written == (ssize_t)size);
	if (list_read(&list, path, &choices[size % ARRAY_SIZE(choices)], NULL, &terminal))
		assert(!list_count(&list));
	check_list(&list);
	list_free(&list);
	if (!entry_parse((const char *)data, size, &entry, NULL))
		check_spelling(&entry);
	return 0;
}
