// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/gather.h"

#include <errno.h>
#include <unistd.h>

#include "base/message.h"
#include "policy/record.h"
#include "feeds/feed.h"
#include "feeds/store.h"
#include "image/image.h"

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

static int read_copy(struct section *section)
{
	const struct config_list *feed = section->source;
	struct list *list;

	if (!feed_has(feed, FEED_ACCEPTED) && !view_find_list(section->how->in_force, feed->name)) {
		say("%s has not been fetched yet; `bloomwall update` does that", feed->name);
		return 0;
	}
	list = vec_push(&section->lists, struct list);
	*list = (struct list){ 0 };
	return feed_read(list, feed, FEED_ACCEPTED, section->how->force);
}

static int read_section(struct section *section)
{
	if (config_list_is_feed(section->source) ?
		    read_copy(section) :
		    config_list_read_files(&section->lists, section->source, section->how->force))
		return -1;
	if (section->how->force || section->source->read.force)
		return 0;
	return record_guard(section->record, section->how->in_force, &section->lists);
}

static void fall_back(struct section *section)
{
	const struct list *list;

	lists_free(&section->lists);
	vec_for_each(list, &section->record->lists)
		if (belongs_to(list->name, section->source))
			list_copy(vec_push(&section->lists, struct list), list);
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
		const int failed = read_section(&section);

		if (!how->dry_run)
			store_note(source, STEP_LOAD, failed);
		if (failed) {
			fall_back(&section);
			result = -1;
		}
		vec_append(lists, section.lists.items, section.lists.count, sizeof(struct list));
		vec_free(&section.lists);
	}
	return result;
}
