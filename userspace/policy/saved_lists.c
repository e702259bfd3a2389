// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/saved_lists.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "kernel/instance.h"
#include "image/build.h"
#include "lists/groups.h"

/* A magic number's low bits are the size of the struct stored_list, whose options may grow. */
#define MAGIC 0x6277726563330000ULL
#define MAGIC_WITHOUT_REMARKS 0x6277726563320000ULL
#define MAGIC_SIZE_BITS 0xffffULL
#define FILE_PREFIX "lists-"
#define ALIGNMENT 8
#define EMBEDDED_BYTES_MAX (256 << 10)

/*
 * Followed by the path, by each shape's items and the starts of their groups, by the text, and by
 * the size of the remarks and those. Each part is padded to ALIGNMENT.
 */
struct stored_list {
	uint64_t magic;
	uint64_t path_bytes;
	uint64_t count[SHAPES];
	uint64_t text_bytes;
	char name[BW_NAME_BYTES];
	struct list_options options;
};

/* The seed is random for each build, so it names the lists of an image on any host, at any boot. */
static char *file_name(uint64_t seed)
{
	return must_printf(FILE_PREFIX "%016" PRIx64, seed);
}

static void put(FILE *stream, const void *bytes, size_t size)
{
	static const char padding[ALIGNMENT];

	if (size)
		fwrite(bytes, 1, size, stream);
	fwrite(padding, 1, roundup(size, ALIGNMENT) - size, stream);
}

static void put_items(FILE *stream, const struct list *list, enum shape shape)
{
	const size_t count = list->items[shape].count;
	struct groups groups;
	AUTO_FREE void *items = groups_make(list, shape, &groups);

	put(stream, items, count * shape_size(shape));
	put(stream, groups.start, (groups_count(count) + 1) * sizeof(*groups.start));
}

static void put_list(FILE *stream, const struct list *list, bool without_keys)
{
	const char *path = list->path ?: list->name;
	const uint64_t remark_bytes = list->remarks.count;
	struct stored_list stored;

	memset(&stored, 0, sizeof(stored));
	stored.magic = MAGIC + sizeof(stored);
	stored.path_bytes = strlen(path) + 1;
	stored.text_bytes = without_keys ? 0 : list->text.count;
	stored.options = list->options;
	memcpy(stored.name, list->name, sizeof(stored.name));
	for (enum shape shape = without_keys ? SHAPE_RANGE4 : 0; shape < SHAPES; shape++)
		stored.count[shape] = list->items[shape].count;
	put(stream, &stored, sizeof(stored));
	put(stream, path, stored.path_bytes);
	for (enum shape shape = 0; shape < SHAPES; shape++)
		if (stored.count[shape])
			put_items(stream, list, shape);
	put(stream, list->text.items, stored.text_bytes);
	put(stream, &remark_bytes, sizeof(remark_bytes));
	put(stream, list->remarks.items, remark_bytes);
}

void saved_lists_write(const struct bw_header *image, const struct vec *lists,
		       const struct approx_request *approx)
{
	AUTO_FREE char *name = file_name(image->seed), *path = instance_file(name);
	struct replacement file;
	const struct list *list;

	if (!replacement_open(&file, path, 0600)) {
		vec_for_each(list, lists)
			put_list(file.stream, list,
				 image->origin == BW_ORIGIN_HAND &&
					 list_is_approximate(list, approx));
		if (!replacement_commit(&file, false))
			return;
	}
	say("cannot write %s: %m; the lists load all the same, but `why` will not show their lines",
	    path);
}

static size_t stored_bytes(const struct list *list)
{
	size_t bytes = sizeof(struct stored_list) + list->text.count + list->remarks.count;

	for (enum shape shape = 0; shape < SHAPES; shape++)
		bytes += list->items[shape].count * shape_size(shape);
	return bytes;
}

struct bw_extent saved_lists_embed(struct image *image, const struct vec *lists)
{
	AUTO_FREE char *bytes = NULL;
	size_t size = 0, taken = 0;
	FILE *stream = must(open_memstream(&bytes, &size));
	const struct list *list;
	uint32_t line;

	vec_for_each(list, lists) {
		if (!list->options.fetched && taken + stored_bytes(list) <= EMBEDDED_BYTES_MAX) {
			taken += stored_bytes(list);
			put_list(stream, list, false);
		}
	}
	must(fclose(stream) ? NULL : bytes);
	line = image_append(image, bytes, size);
	image_end_page(image);
	image_header(image)->portable_lines = image->lines.count;
	return (struct bw_extent){ line, size };
}

/* The next @count items of the file, or NULL if it ends before them. */
static void *take(const struct saved_lists *saved, size_t *offset, uint64_t count, size_t size)
{
	void *start = (char *)saved->mapping + *offset;

	if (*offset > saved->bytes || count > (saved->bytes - *offset) / size) {
		*offset = SIZE_MAX;
		return NULL;
	}
	*offset += roundup(count * size, ALIGNMENT);
	return start;
}

static bool take_heading(const struct saved_lists *saved, size_t *offset,
			 struct stored_list *stored)
{
	size_t peek = *offset;
	const uint64_t *magic = take(saved, &peek, 1, sizeof(*magic));
	const size_t size = magic ? *magic & MAGIC_SIZE_BITS : 0;

	if (!size || size > sizeof(*stored) || !take(saved, offset, 1, size))
		return false;
	memset(stored, 0, sizeof(*stored));
	memcpy(stored, magic, size);
	stored->magic -= size;
	return (stored->magic == MAGIC || stored->magic == MAGIC_WITHOUT_REMARKS) &&
	       stored->options.port_count <= LIST_PORTS_MAX;
}

static struct vec take_bytes(const struct saved_lists *saved, size_t *offset, uint64_t count)
{
	return (struct vec){ take(saved, offset, count, 1), count, 0 };
}

static bool take_list(struct saved_lists *saved, size_t *offset)
{
	struct stored_list stored;
	struct list list = { 0 };

	if (!take_heading(saved, offset, &stored))
		return false;
	memcpy(list.name, stored.name, sizeof(list.name) - 1);
	memcpy(&list.options, &stored.options, sizeof(list.options));
	list.path = take(saved, offset, stored.path_bytes, 1);
	for (enum shape shape = 0; shape < SHAPES; shape++) {
		const uint64_t count = stored.count[shape];

		list.items[shape].items = take(saved, offset, count, shape_size(shape));
		list.items[shape].count = count;
		if (count)
			take(saved, offset, groups_count(count) + 1, sizeof(uint32_t));
	}
	list.text = take_bytes(saved, offset, stored.text_bytes);
	if (stored.magic == MAGIC) {
		const uint64_t *size = take(saved, offset, 1, sizeof(*size));

		list.remarks = take_bytes(saved, offset, size ? *size : 0);
	}
	if (*offset > saved->bytes || !memchr(list.path, '\0', stored.path_bytes))
		return false;
	*vec_push(&saved->lists, struct list) = list;
	return true;
}

static void take_lists(struct saved_lists *saved, void *mapping, size_t bytes)
{
	size_t offset = 0;

	*saved = (struct saved_lists){ .mapping = mapping, .bytes = bytes };
	while (take_list(saved, &offset))
		continue;
}

void saved_lists_open_seed(struct saved_lists *saved, uint64_t seed)
{
	AUTO_FREE char *name = file_name(seed), *path = instance_file(name);
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat file;
	void *mapping;

	*saved = (struct saved_lists){ 0 };
	if (fd < 0 || fstat(fd, &file))
		return;
	mapping = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (mapping != MAP_FAILED)
		take_lists(saved, mapping, file.st_size);
}

void saved_lists_open_embedded(struct saved_lists *saved, const struct bw_view *image,
			       struct bw_extent extent)
{
	const void *bytes = view_extent(image, extent, 1);
	void *copy = bytes ? mmap(NULL, extent.count, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) :
			     MAP_FAILED;

	*saved = (struct saved_lists){ 0 };
	if (copy != MAP_FAILED)
		take_lists(saved, memcpy(copy, bytes, extent.count), extent.count);
}

void saved_lists_open(struct saved_lists *saved, const struct bw_header *image)
{
	*saved = (struct saved_lists){ 0 };
	if (image)
		saved_lists_open_seed(saved, image->seed);
	if (image && saved->lists.count != image->lists.count)
		saved_lists_close(saved);
}

struct run saved_lists_group(const struct list *list, enum shape shape, uint32_t group)
{
	const struct vec *items = &list->items[shape];
	const uint32_t *start =
		(const void *)((const char *)items->items +
			       roundup(items->count * shape_size(shape), ALIGNMENT));

	if (!items->count)
		return (struct run){ 0, 0 };
	return (struct run){ start[group], MIN(start[group + 1], items->count) };
}

void saved_lists_close(struct saved_lists *saved)
{
	if (saved->mapping)
		munmap(saved->mapping, saved->bytes);
	vec_free(&saved->lists);
	*saved = (struct saved_lists){ 0 };
}

void saved_lists_prune(const struct bw_header *keep, const struct bw_header *keep_too)
{
	AUTO_FREE char *first = file_name(keep ? keep->seed : 0),
		       *second = file_name(keep_too ? keep_too->seed : 0);
	AUTO_FREE char *path = instance_file("");
	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		const char *name = entry->d_name;

		/* A leading dot is what a killed writer left. */
		if (!strncmp(name + (*name == '.'), FILE_PREFIX, strlen(FILE_PREFIX)) &&
		    strcmp(name, first) != 0 && strcmp(name, second) != 0)
			unlinkat(dirfd(folder), name, 0);
	}
	closedir(folder);
}
