// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "generations/shelf.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "client/file.h"
#include "generations/entries.h"

struct version {
	uint64_t digest;
	struct entries entries; /* its file is closed if it was not read from the disk */
};

void shelf_add(struct shelf *shelf, uint64_t digest, const struct list *list, uint64_t inputs)
{
	*vec_push(&shelf->versions, struct version) =
		(struct version){ digest, { .inputs = inputs, .list = *list } };
}

/* The last to be added has the newest lines. */
static const struct entries *find(const struct shelf *shelf, uint64_t digest)
{
	const struct version *versions = shelf->versions.items;

	for (size_t i = shelf->versions.count; i--;)
		if (versions[i].digest == digest)
			return &versions[i].entries;
	return NULL;
}

static void unpack(struct shelf *shelf, const struct held_list *held)
{
	struct list *list = vec_push(&shelf->owned, struct list);

	*list = (struct list){ 0 };
	memcpy(list->name, held->name, sizeof(list->name));
	if (entries_unpack(list, held->digest) && entries_digest(list) == held->digest)
		shelf_add(shelf, held->digest, list, 0);
}

static const struct entries *fetch(struct shelf *shelf, const struct held_list *held)
{
	AUTO_ENTRIES struct entries entries = { 0 };

	if (find(shelf, held->digest) || !entries_open(&entries, held->digest))
		return find(shelf, held->digest);
	if (entries.is_packed) {
		unpack(shelf, held);
	} else {
		*vec_push(&shelf->versions, struct version) =
			(struct version){ held->digest, entries };
		entries = (struct entries){ 0 };
	}
	return find(shelf, held->digest);
}

bool shelf_get(struct shelf *shelf, const struct held_list *held, struct list *list)
{
	const struct entries *entries = fetch(shelf, held);

	if (!entries)
		return false;
	*list = entries->list;
	memcpy(list->name, held->name, sizeof(list->name));
	list->options = held->options;
	return true;
}

bool shelf_has(struct shelf *shelf, const struct held_list *held)
{
	return fetch(shelf, held);
}

uint64_t shelf_inputs(struct shelf *shelf, const struct held_list *held)
{
	const struct entries *entries = fetch(shelf, held);

	return entries ? entries->inputs : 0;
}

uint64_t shelf_add_filter_file(struct shelf *shelf, const struct bw_view *file)
{
	shelf->filter_file = *file;
	shelf->filter_digest = bw_file_checksum(file);
	return shelf->filter_digest;
}

/* By way of the reader of filter files, which converts those of older formats. */
const struct bw_view *shelf_get_filter_file(struct shelf *shelf, uint64_t digest)
{
	AUTO_STATE_FILE struct state_file file = { 0 };
	AUTO_FREE char *path = NULL;
	AUTO_CLOSE int copy = -1;

	if (shelf->filter_file.base)
		return shelf->filter_digest == digest ? &shelf->filter_file : NULL;
	if (!state_file_open(&file, STATE_ENTRIES, digest))
		return NULL;
	copy = memfd_create("filter", MFD_CLOEXEC);
	if (file_write_at(copy, file.bytes, file.size, 0))
		return NULL;
	path = must_printf("/proc/self/fd/%d", copy);
	if (bw_file_read(path, &shelf->filter_file))
		return NULL;
	shelf->filter_digest = digest;
	shelf->owns_filter_file = true;
	return &shelf->filter_file;
}

static void store_filter_file(const struct shelf *shelf, struct error *error)
{
	const struct bw_view *file = &shelf->filter_file;
	struct bw_header header = *bw_view_header(file);
	const struct iovec parts[] = {
		{ &header, sizeof(header) },
		{ (char *)file->base + sizeof(header),
		  (size_t)file->lines * BW_LINE_BYTES - sizeof(header) },
	};

	header.checksum = shelf->owns_filter_file ? bw_file_checksum(file) : shelf->filter_digest;
	state_file_write(STATE_ENTRIES, shelf->filter_digest, parts, ARRAY_SIZE(parts), error);
}

void shelf_store(struct shelf *shelf, const struct generation *next,
		 const struct generation *before, struct error *error)
{
	const struct vec *const kinds[] = { &next->lists, &next->displaced };
	const struct held_list *held;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		vec_for_each(held, kinds[i]) {
			const bool is_new = !generation_names(before, held->digest);
			const struct entries *entries =
				is_new ? fetch(shelf, held) : find(shelf, held->digest);

			if (entries && (is_new || !entries->file.bytes))
				entries_write(held->digest, &entries->list, entries->inputs, error);
		}
	}
	if (next->filter_file && next->filter_file == shelf->filter_digest &&
	    (!shelf->owns_filter_file || next->filter_file != before->filter_file))
		store_filter_file(shelf, error);
}

void shelf_free(struct shelf *shelf)
{
	struct version *version;

	vec_for_each(version, &shelf->versions)
		entries_close(&version->entries);
	vec_free(&shelf->versions);
	lists_free(&shelf->owned);
	if (shelf->owns_filter_file)
		bw_file_free(&shelf->filter_file);
	*shelf = (struct shelf){ 0 };
}
