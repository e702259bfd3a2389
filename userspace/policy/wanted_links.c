// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/wanted_links.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/marks.h"

#define STOPPED "stopped"

/* In hexadecimal, as an interface's name may hold a dot. The mark's text is "+INDEX NAME". */
static char *mark_name(const char *interface)
{
	char *name = must_printf("link_%" PRIu64 "_", instance_own_netns());

	for (; *interface; interface++)
		must_append(&name, "%02x", (unsigned char)*interface);
	return name;
}

void wanted_links_read(struct vec *notes)
{
	AUTO_FREE char *prefix = mark_name("");
	AUTO_VEC struct vec marks = { 0 };
	const struct mark *mark;

	marks_read(prefix, &marks);
	vec_for_each(mark, &marks) {
		struct wanted_link *note = vec_push(notes, struct wanted_link);
		char *rest;

		note->attached = *mark->text == '+';
		note->index = strtoul(mark->text + 1, &rest, 10);
		snprintf(note->name, sizeof(note->name), "%s", rest + !!*rest);
	}
}

bool wanted_links_forget(const char *name)
{
	AUTO_FREE char *mark = mark_name(name);

	return *name && mark_clear(mark);
}

static void forget_detached(bool only_if_gone)
{
	AUTO_VEC struct vec notes = { 0 };
	const struct wanted_link *note;

	wanted_links_read(&notes);
	vec_for_each(note, &notes)
		if (!note->attached && !(only_if_gone && if_nametoindex(note->name) == note->index))
			wanted_links_forget(note->name);
}

void wanted_links_forget_detached(void)
{
	forget_detached(false);
}

void wanted_links_note(const struct link *link, bool attached)
{
	AUTO_FREE char *mark = mark_name(link->name);
	AUTO_FREE char *text =
		must_printf("%c%u %s", attached ? '+' : '-', link->index, link->name);

	mark_set(mark, text);
	forget_detached(true);
}

void wanted_links_set_stopped(bool stopped)
{
	AUTO_FREE char *prefix = mark_name("");

	if (stopped) {
		mark_set(STOPPED, "yes");
		marks_clear(prefix);
	} else {
		mark_clear(STOPPED);
	}
}

bool wanted_links_are_stopped(void)
{
	return mark_is_set(STOPPED);
}
