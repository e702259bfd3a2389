// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/gather.h"

#include <errno.h>
#include <unistd.h>

#include "base/message.h"
#include "control/record.h"
#include "feeds/download.h"
#include "feeds/store.h"
#include "image/image.h"
#include "lists/guard.h"

struct section {
	const struct config_list *source;
	const struct gathering *how;
	const struct record *record; /* of the lists in force */
	struct vec lists;	     /* a directory gives several */
};

/* The list itself, or a file of its directory. */
static bool belongs_to(const char *name, const struct config_list *source)
{
	const size_t length = strlen(source->name);

	return !strncmp(name, source->name, length) && (!name[length] || name[length] == '/');
}

static int read_files(struct section *section)
{
	const struct config_list *source = section->source;
	AUTO_FREE char *argument = must_printf("%s=%s", source->name, source->file);
	struct read_options how = source->read;
	struct list *list;

	how.force |= section->how->force;
	if (lists_expand(&section->lists, argument))
		return -1;
	vec_for_each(list, &section->lists) {
		list->options = source->options;
		if (list_read(list, list->path, &how, NULL))
			return -1;
	}
	return 0;
}

static int read_copy(struct section *section)
{
	const struct config_list *feed = section->source;
	AUTO_FREE char *path = store_copy_path(feed);
	struct list *list;

	if (access(path, F_OK) && errno == ENOENT &&
	    !view_find_list(section->how->in_force, feed->name)) {
		say("%s has not been fetched yet; `bloomwall update` does that", feed->name);
		return 0;
	}
	list = vec_push(&section->lists, struct list);
	*list = (struct list){ 0 };
	return feed_read(list, feed, path, section->how->force || store_is_forced(feed));
}

static int read_section(void *context)
{
	struct section *section = context;
	const struct bw_view *in_force = section->how->in_force;
	const struct bw_list_info *infos;
	const struct list *list;

	if (section->source->url ? read_copy(section) : read_files(section))
		return -1;
	if (section->how->force || section->source->read.force || !view_lists(in_force, &infos))
		return 0;
	vec_for_each(list, &section->lists) {
		const uint32_t was = view_find_list(in_force, list->name);

		if (was && guard_check(list, infos[was - 1].entries,
				       lists_find(&section->record->lists, list->name)))
			return -1;
	}
	return 0;
}

static void copy_items(struct vec *to, const struct vec *from, size_t size)
{
	if (from->count)
		memcpy(vec_extend(to, from->count, size), from->items, from->count * size);
}

static void copy_list(struct list *to, const struct list *from)
{
	*to = (struct list){ .path = must(strdup(from->path)), .options = from->options };
	memcpy(to->name, from->name, sizeof(to->name));
	for (enum shape shape = 0; shape < SHAPES; shape++)
		copy_items(&to->items[shape], &from->items[shape], shape_size(shape));
	copy_items(&to->text, &from->text, 1);
}

static void fall_back(struct section *section)
{
	const struct list *list;

	lists_free(&section->lists);
	vec_for_each(list, &section->record->lists)
		if (belongs_to(list->name, section->source))
			copy_list(vec_push(&section->lists, struct list), list);
	if (section->how->lenient)
		say("%s %s", section->source->name,
		    section->lists.count ? "stays as it is in force" : "is left out");
}

int lists_gather(struct vec *lists, const struct config *config, const struct gathering *how)
{
	AUTO_RECORD struct record record = { 0 };
	const struct config_list *source;
	int result = 0;

	record_open(&record, bw_view_header(how->in_force));
	vec_for_each(source, &config->lists) {
		struct section section = { .source = source, .how = how, .record = &record };

		if (how->dry_run ? read_section(&section) :
				   store_attempt(source, STEP_LOAD, read_section, &section)) {
			fall_back(&section);
			result = -1;
		}
		copy_items(lists, &section.lists, sizeof(struct list));
		vec_free(&section.lists);
	}
	return result;
}
