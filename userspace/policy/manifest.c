// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/manifest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lists/slice.h"

#define MANIFEST_MAGIC (0x62776d616e310000ULL + sizeof(struct list_facts))

static uint64_t hosts4_digest(const struct vec *items)
{
	const struct item_host4 *host = items->items;
	uint64_t sum = 0;

	for (size_t i = 0; i < items->count; i++)
		sum += XXH3_64bits(&host[i].addr, sizeof(host[i].addr));
	return sum;
}

uint64_t list_digest(const struct list *list)
{
	uint64_t sums[SHAPES] = { [SHAPE_HOST4] = hosts4_digest(&list->items[SHAPE_HOST4]) };

	for (enum shape shape = SHAPE_HOST4 + 1; shape < SHAPES; shape++) {
		for (size_t i = 0; i < list->items[shape].count; i++) {
			const struct slice bytes = list_item_bytes(list, shape, i);

			sums[shape] += XXH3_64bits(bytes.at, slice_length(bytes));
		}
	}
	return XXH3_64bits_withSeed(sums, sizeof(sums), XXH3_64bits(&list->options, sizeof(list->options))) ?:
		       1;
}

uint64_t builder_digest(void)
{
	return XXH3_64bits_withSeed(BLOOMWALL_VERSION, strlen(BLOOMWALL_VERSION), BW_IMAGE_VERSION);
}

static size_t lists_bytes(const struct manifest *manifest)
{
	return manifest->lists.count * sizeof(struct list_facts);
}

struct vec manifest_encode(const struct manifest *manifest)
{
	struct manifest_head head = manifest->head;
	struct vec bytes = { 0 };

	head.magic = MANIFEST_MAGIC;
	head.checksum = XXH3_64bits(manifest->lists.items, lists_bytes(manifest));
	vec_append(&bytes, &head, sizeof(head), 1);
	vec_append(&bytes, manifest->lists.items, lists_bytes(manifest), 1);
	return bytes;
}

bool manifest_decode(struct manifest *manifest, const void *bytes, size_t size)
{
	const struct manifest_head *head = bytes;

	*manifest = (struct manifest){ 0 };
	if (!head || size < sizeof(*head) || head->magic != MANIFEST_MAGIC ||
	    head->checksum != XXH3_64bits(head + 1, size - sizeof(*head)))
		return false;
	manifest->head = *head;
	vec_append(&manifest->lists, head + 1, (size - sizeof(*head)) / sizeof(struct list_facts),
		   sizeof(struct list_facts));
	return true;
}

void manifest_read(struct manifest *manifest, const struct bw_view *image)
{
	const struct bw_header *header = bw_view_header(image);
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(image, &infos);

	*manifest = (struct manifest){ 0 };
	if (!header || manifest_decode(manifest, view_extent(image, header->manifest, 1),
				       header->manifest.count))
		return;
	manifest->head.seed = header->seed;
	for (uint32_t i = 0; i < count; i++) {
		struct list_facts *facts = vec_push(&manifest->lists, struct list_facts);

		*facts = (struct list_facts){ .entries = infos[i].entries };
		memcpy(facts->name, infos[i].name, sizeof(facts->name) - 1);
	}
}

void manifest_append(const struct manifest *manifest, struct image *image)
{
	AUTO_VEC struct vec bytes = manifest_encode(manifest);
	const uint32_t line = image_append(image, bytes.items, bytes.count);

	image_end_page(image);
	image_header(image)->manifest = (struct bw_extent){ line, bytes.count };
}

bool manifest_fits(const struct manifest *manifest, const struct bw_view *image)
{
	return bw_view_header(image)->manifest.count ==
	       sizeof(manifest->head) + lists_bytes(manifest);
}

void manifest_overwrite(const struct manifest *manifest, const struct bw_view *image)
{
	AUTO_VEC struct vec bytes = manifest_encode(manifest);
	void *stored = (void *)view_extent(image, bw_view_header(image)->manifest, 1);

	if (stored && memcmp(stored, bytes.items, bytes.count) != 0)
		memcpy(stored, bytes.items, bytes.count);
}

bool name_is_under(const char *name, const char *section)
{
	const size_t length = strlen(section);

	return !strncmp(name, section, length) && (!name[length] || name[length] == '/');
}

const struct list_facts *manifest_find_under(const struct manifest *manifest, const char *section)
{
	const struct list_facts *facts;

	vec_for_each(facts, &manifest->lists)
		if (name_is_under(facts->name, section) && !(facts->flags & FACTS_LEFT_OUT))
			return facts;
	return NULL;
}

const struct list_facts *manifest_find(const struct manifest *manifest, const char *name)
{
	const struct list_facts *facts;

	vec_for_each(facts, &manifest->lists)
		if (!strcmp(facts->name, name))
			return facts;
	return NULL;
}

bool manifest_is_allowlist(const struct manifest *manifest, const char *name)
{
	const struct list_facts *facts = manifest_find(manifest, name);

	return facts && facts->flags & FACTS_ALLOWLIST;
}

static const struct list_facts *next_in_image(const struct manifest *manifest, size_t *index)
{
	const struct list_facts *lists = manifest->lists.items;

	while (*index < manifest->lists.count)
		if (!(lists[(*index)++].flags & FACTS_LEFT_OUT))
			return &lists[*index - 1];
	return NULL;
}

bool manifest_same_lists(const struct manifest *a, const struct manifest *b)
{
	if (a->head.builder != b->head.builder || a->head.approx_rate != b->head.approx_rate ||
	    a->head.approx_bits != b->head.approx_bits ||
	    a->head.approx_hashes != b->head.approx_hashes)
		return false;
	for (size_t i = 0, j = 0;;) {
		const struct list_facts *left = next_in_image(a, &i), *right = next_in_image(b, &j);

		if (!left || !right)
			return left == right;
		if (left->content != right->content || strcmp(left->name, right->name) != 0)
			return false;
	}
}

void manifest_copy(struct manifest *to, const struct manifest *from)
{
	to->head = from->head;
	to->lists.count = 0;
	vec_append(&to->lists, from->lists.items, from->lists.count, sizeof(struct list_facts));
}

void manifest_free(struct manifest *manifest)
{
	vec_free(&manifest->lists);
	*manifest = (struct manifest){ 0 };
}
