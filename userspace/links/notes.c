// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/notes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static char *prefix_of_notes(void)
{
	return must_printf("note_%" PRIu64 "_", instance_own_netns());
}

static char *name_of(const struct link *link, const char *topic)
{
	AUTO_FREE char *prefix = prefix_of_notes();

	return must_printf("%s%u_%s", prefix, link->index, topic);
}

struct mark note_read(const struct link *link, const char *topic)
{
	AUTO_FREE char *name = name_of(link, topic);
	struct mark mark;

	mark_read(name, &mark);
	return mark;
}

void notes_forget_vanished(void)
{
	AUTO_FREE char *prefix = prefix_of_notes();
	AUTO_VEC struct vec marks = { 0 };
	char interface[IF_NAMESIZE];
	const struct mark *mark;

	marks_read(prefix, &marks);
	vec_for_each(mark, &marks)
		if (!if_indextoname(strtoul(mark->name + strlen(prefix), NULL, 10), interface))
			mark_clear(mark->name);
}

void note_write(const struct link *link, const char *topic, const char *text)
{
	AUTO_FREE char *name = name_of(link, topic);

	if (text)
		mark_set(name, text);
	else
		mark_clear(name);
}
