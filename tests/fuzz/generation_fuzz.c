// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A generation on the disk. The input is its record, up to a NUL, and then a series of changes to a
 * real file of entries, which `why` and `log` read without looking at the checksum.
 */
#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "generations/entries.h"
#include "generations/timeline.h"
#include "kernel/instance.h"
#include "lists/remarks.h"
#include "lists/syntax.h"
#include "report/terminal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The digest by which the seed's record names the entries. */
#define DIGEST 1

static const char *const texts[] = { "203.0.113.7", "2001:db8::7", "203.0.113.0/25",
				     "2001:db8::/48", "tcp 203.0.113.7:40000 -> 192.0.2.1:443" };
static struct entry parsed[ARRAY_SIZE(texts)];
static char folder[] = "/dev/shm/bloomwall-fuzz.XXXXXX";
static struct state_file whole;

struct damage {
	uint8_t word;
	uint32_t value;
} __attribute__((packed));

static void remove_folder(void)
{
	AUTO_FREE char *instance = instance_file("");

	state_files_remove_all();
	rmdir(instance);
	rmdir(folder);
}

/* The pin directory is its own too, since a pinned file would come before the disk's. */
static void start(void)
{
	AUTO_LIST struct list list = { 0 };

	setenv("BLOOMWALL_STATE_DIR", must(mkdtemp(folder)), true);
	setenv("BLOOMWALL_PIN_DIR", folder, true);
	atexit(remove_folder);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (entry_parse(texts[i], strlen(texts[i]), &parsed[i], NULL))
			abort();
		list_add(&list, &parsed[i], i + 1);
		remarks_add_exception(&list, &parsed[i], i + 1);
	}
	entries_write(DIGEST, &list, 0, &terminal);
	if (!state_file_open(&whole, STATE_ENTRIES, DIGEST))
		abort();
}

static void write_entries(const struct damage *changes, size_t count)
{
	AUTO_FREE uint32_t *words = memcpy(must(malloc(whole.size)), whole.bytes, whole.size);

	for (size_t i = 0; i < count; i++)
		words[changes[i].word % (whole.size / sizeof(*words))] = changes[i].value;
	state_file_rewrite(STATE_ENTRIES, DIGEST, &(struct iovec){ words, whole.size }, 1);
}

static void ask_about(const struct entry *subject)
{
	AUTO_ENTRIES struct entries entries = { 0 };
	AUTO_VEC struct vec crossings = { 0 };
	struct entry found;
	uint32_t line;

	timeline_find(&crossings, 1, subject);
	if (!entries_open_unchecked(&entries, DIGEST))
		return;
	remarks_find(&entries.list, subject, 1);
	for (size_t at = 0; remarks_next_exception(&entries.list, subject, &at, &found, &line);)
		assert(at <= entries.list.remarks.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const size_t length = strnlen((const char *)data, size), rest = length + (length < size);
	AUTO_GENERATION struct generation read = { 0 }, again = { 0 };

	if (!whole.bytes)
		start();
	write_entries((const void *)(data + rest), (size - rest) / sizeof(struct damage));
	state_file_rewrite(STATE_GENERATION, 1, &(struct iovec){ (void *)data, length }, 1);
	for (size_t i = 0; i < ARRAY_SIZE(parsed); i++)
		ask_about(&parsed[i]);
	if (!generation_read(&read, 1))
		return 0;

	/* What could be read must be written so that it reads the same. */
	generation_write(&read, "fuzz", &terminal);
	assert(generation_read(&again, 1) && generation_equal(&read, &again));
	return 0;
}
