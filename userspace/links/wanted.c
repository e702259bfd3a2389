// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/wanted.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/marks.h"
#include "links/stacking.h"

#define STOPPED "stopped"

static bool is_named(const struct link_wishes *wishes, const struct link *link)
{
	const char *const *name;

	vec_for_each(name, wishes->interfaces)
		if (link_has_name(link, *name))
			return true;
	return false;
}

static bool is_matched(const struct link_wishes *wishes, const struct link *link)
{
	const char *const *pattern;

	vec_for_each(pattern, wishes->interfaces)
		if (!fnmatch(*pattern, link->name, FNM_NOESCAPE))
			return true;
	return is_named(wishes, link);
}

/* A glob skips loopback, and a link that lies on or under one that is filtered. */
bool link_is_configured(const struct link_wishes *wishes, const struct vec *links,
			const struct link *link)
{
	const struct link *other;

	if (is_named(wishes, link))
		return true;
	if (link->type == ARPHRD_LOOPBACK || !is_matched(wishes, link))
		return false;
	vec_for_each(other, links) {
		if (stacking_lies_on(link, other) &&
		    (other->owner == OWNER_US || is_matched(wishes, other)))
			return false;
		if (stacking_lies_on(other, link) &&
		    (other->owner == OWNER_US || is_named(wishes, other)))
			return false;
	}
	return true;
}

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

const struct wanted_link *wanted_links_find(const struct vec *notes, const struct link *link)
{
	const struct wanted_link *note;

	vec_for_each(note, notes)
		if (note->index == link->index ||
		    (note->attached && !strcmp(note->name, link->name)))
			return note;
	return NULL;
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
