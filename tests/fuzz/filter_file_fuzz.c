// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A damaged filter file whose checksum is right. The input is a series of changes to a real image,
 * since random bytes would never get past the header.
 */
#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/file.h"
#include "kernel/counts.h"
#include "report/summary.h"
#include "lists/syntax.h"
#include "image/lookup.h"
#include "report/terminal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const entries[] = {
	"203.0.113.7",
	"2001:db8::7",
	"198.51.100.0/25",
	"192.0.2.10-192.0.2.20",
	"2001:db8:1::/48",
	"2001:db8:1:2:3:4:5:0/120",
	"tcp 203.0.113.8:40000 -> 192.0.2.1:443",
	"udp [2001:db8::8]:53 -> [2001:db8::1]:53",
	"tcp 198.51.100.0/24 -> *:22",
	"udp *:11211 -> *",
};
static const char text_key[] = "example.org";
static struct entry parsed[ARRAY_SIZE(entries)];

struct damage {
	uint16_t word; /* with the top bit, one in the header's first lines */
	uint32_t value;
} __attribute__((packed));

/* In place of the C library's, so that every run builds the same image and a finding repeats. */
void arc4random_buf(void *buffer, size_t size)
{
	memset(buffer, 0x5a, size);
}

/* The first list is approximate and the second exact. */
static void build(struct image *image)
{
	AUTO_LISTS struct vec lists = { 0 };
	struct build_notes notes;

	for (uint32_t mode = BW_MODE_DROP; mode <= BW_MODE_INBOUND; mode++) {
		struct list *list = vec_push(&lists, struct list);

		*list = (struct list){ .name = { (char)('a' + mode) }, .options.mode = mode };
		for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
			if (entry_parse(entries[i], strlen(entries[i]), &parsed[i], NULL))
				abort();
			list_add(list, &parsed[i], i + 1);
		}
		list_add_text(list, text_key, strlen(text_key), 1);
	}
	if (image_build(image, &lists, &(struct approx_request){ .rate = 1e-6 }, &notes, &terminal))
		abort();
}

static void damage(struct image *image, const uint8_t *data, size_t size)
{
	const size_t header_words = offsetof(struct bw_header, counter) / sizeof(uint32_t) + 4;
	const size_t words = image->lines.count * BW_LINE_BYTES / sizeof(uint32_t);
	const struct damage *changes = (const void *)data;
	const struct bw_view view = image_view(image);

	for (size_t i = 0; i < size / sizeof(*changes); i++) {
		const size_t at = changes[i].word % (changes[i].word >> 15 ? header_words : words);

		((uint32_t *)image->lines.items)[at] = changes[i].value;
	}
	image_header(image)->checksum = bw_file_checksum(&view);
}

static int write_and_read(const struct image *image, struct bw_view *view)
{
	AUTO_CLOSE const int fd = memfd_create("filter", 0);
	AUTO_FREE char *path = must_printf("/proc/self/fd/%d", fd);

	if (write(fd, image->lines.items, image->lines.count * BW_LINE_BYTES) < 0)
		abort();
	return bw_file_read(path, view);
}

/* Returns how many of the entries block their first key. */
static size_t look_up(const struct bw_view *view)
{
	const struct bw_filter filter = { .slot[BW_SLOT_LISTS] = *view };
	size_t blocked =
		bw_outcome_drops(bw_lookup_text(&filter, text_key, strlen(text_key)).outcome);

	for (size_t i = 0; i < ARRAY_SIZE(parsed); i++) {
		struct entry entry = entry_for_family(&parsed[i], BW_IPV4);
		struct bw_flow flow = entry_to_flow(&entry);

		flow.src.word[0] = flow.src.word[0] ?: 0x2d000000;
		blocked += bw_outcome_drops(filter_lookup(&filter, &flow).outcome);
		flow.flags = BW_FLOW_HIDES_PORTS;
		blocked += bw_outcome_drops(filter_lookup(&filter, &flow).outcome);
	}
	return blocked;
}

/* What `load` and `status` do. Whatever the file says, the allowlist must win. */
static void load(struct image *image, const struct bw_view *old)
{
	static const struct counts counts;
	const struct bw_flow allowed = entry_to_flow(&parsed[0]);
	AUTO_ALLOWANCES struct allowances set = { 0 };
	struct bw_filter filter = { 0 };
	const struct bw_view *view = &filter.slot[BW_SLOT_LISTS];
	const struct bw_list_info *infos;

	allowances_add(&set, &(struct allowance){ parsed[0], BW_ALLOW_LISTED, 1, 0 }, "allowlist");
	allowances_add(&set, &(struct allowance){ parsed[1], BW_ALLOW_SPARED, 0, 0 }, "a resolver");
	if (image_set_allowances(image, &set, &terminal))
		abort();
	counts_assign(&counts, image->lines.items, old);
	filter.slot[BW_SLOT_LISTS] = image_view(image);
	summary_loaded(old, view, 0);
	summary_cautions(view, &(struct build_notes){ 0 }, &set, false);
	bloom_fill(view, &bw_view_header(view)->bloom);
	for (uint32_t list = view_lists(view, &infos); list; list--)
		assert(bw_view_header(view)->counter[list] >= BW_COUNTER_LISTS);
	assert(!bw_outcome_drops(filter_lookup(&filter, &allowed).outcome));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct image whole;
	AUTO_IMAGE struct image image = { 0 };
	AUTO_FREE void *guarded = NULL;
	struct bw_view original, file, view;
	size_t bytes;

	if (!whole.lines.count)
		build(&whole);
	original = image_view(&whole);
	assert(view_is_sound(&original) && look_up(&original) == 2 * ARRAY_SIZE(entries) + 1);
	image_copy(&image, &original, original.lines);
	damage(&image, data, size);
	if (write_and_read(&image, &file))
		return 0;

	/* The sanitizer watches the ends of an allocation, but not those of a mapping. */
	bytes = (size_t)file.lines * BW_LINE_BYTES;
	guarded = memcpy(must(aligned_alloc(BW_LINE_BYTES, bytes)), file.base, bytes);
	view = (struct bw_view){ guarded, file.lines };
	bw_file_free(&file);
	look_up(&view);
	if (view_is_sound(&view))
		load(&image, &original);
	return 0;
}
