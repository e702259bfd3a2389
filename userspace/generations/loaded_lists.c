// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "generations/loaded_lists.h"

#include "generations/generation.h"

void loaded_lists_open(struct loaded_lists *loaded, const struct bw_header *image)
{
	AUTO_GENERATION struct generation generation = { 0 };
	const struct held_list *held;

	if (!image || !generation_read(&generation, image->generation))
		return;
	vec_for_each(held, &generation.lists) {
		struct entries *entries = vec_push(&loaded->files, struct entries);

		*entries = (struct entries){ 0 };
		if (!held_is_in_image(held) || !entries_open_unchecked(entries, held->digest) ||
		    entries->is_packed)
			continue;
		memcpy(entries->list.name, held->name, sizeof(held->name));
		entries->list.options = held->options;
		*vec_push(&loaded->lists, struct list) = entries->list;
	}
}

void loaded_lists_close(struct loaded_lists *loaded)
{
	struct entries *entries;

	vec_for_each(entries, &loaded->files)
		entries_close(entries);
	vec_free(&loaded->files);
	vec_free(&loaded->lists);
}
