// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Any bytes on the stdin of `add -`. Each ban must print as a line that reads back, and hold. */
#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bans/live_table.h"
#include "bans/ban_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct ban defaults = {
	.list = BW_LIVE_BAN, .until = BW_FOREVER, .owner = "", .note = ""
};

/* Others may end while this runs. */
static bool lasts(const struct ban *ban)
{
	return ban->until > bw_now() + 600 * BW_SECOND;
}

static void check_spelling(const struct ban *ban, bool dated)
{
	AUTO_FREE char *line = NULL;
	size_t length;
	FILE *out = must(open_memstream(&line, &length));
	struct ban again = defaults;
	const char *problem;
	bool blank;

	ban_print(out, ban, dated);
	fclose(out);
	assert(strchr(line, '\n') == line + length - 1);
	line[length - 1] = '\0';
	problem = ban_parse(line, &again, &blank);
	assert(!problem && !blank && again.list == ban->list);
	assert(!memcmp(&again.entry, &ban->entry, sizeof(ban->entry)));
	assert(!strcmp(again.owner, ban->owner) && !strcmp(again.note, ban->note));
	assert((again.until == BW_FOREVER) == (ban->until == BW_FOREVER));
}

static void check_table(const struct vec *bans)
{
	AUTO_FREE uint32_t *each = must_calloc(bans->count, sizeof(*each));
	AUTO_FREE union bw_line *table = NULL;
	struct live_demand demand = { 0 };
	size_t fewest = 0, ended = 0;
	const struct ban *ban;

	vec_for_each(ban, bans)
		live_demand_add(&demand, ban);
	table = must_calloc(1, live_table_bytes(&demand));
	live_table_init(table, live_table_bytes(&demand), &demand);
	assert(live_table_has_room(table, &demand));
	vec_for_each(ban, bans) {
		const enum live_added added = live_table_add(table, ban);

		if (added == LIVE_CROWDED)
			return;
		fewest += added == LIVE_ADDED && lasts(ban);
	}
	live_table_del(table, bans->items, bans->count, each);
	for (size_t i = 0; i < bans->count; i++)
		ended += each[i];
	assert(ended >= fewest && ended <= bans->count);
	assert(!live_table_holds(table));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE const int fd = memfd_create("bans", 0);
	struct ban_stream stream = { .fd = fd, .name = "stdin", .defaults = defaults };
	AUTO_VEC struct vec bans = { 0 };
	const struct ban *ban;

	if (pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	while (ban_stream_read(&stream, &bans) > 0) {
		vec_for_each(ban, &bans) {
			if (lasts(ban)) {
				check_spelling(ban, false);
				check_spelling(ban, true);
			}
		}
		if (bans.count)
			check_table(&bans);
	}
	ban_stream_free(&stream);
	return 0;
}
