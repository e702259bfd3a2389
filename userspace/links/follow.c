// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/follow.h"

#include "kernel/publish.h"
#include "links/attach.h"
#include "links/sync.h"

struct pass {
	const struct instance *instance;
	const struct link_wishes *wishes;
	struct follow_options how;
	struct vec links;
	struct vec notes; /* struct wanted_link */
	bool is_stopped;
	bool *changed;
};

static int tend_attached(const struct pass *pass, const struct link *link, struct error *error)
{
	bool mended = false;

	/* Only a program with a sequence number is known to jump to its successor. */
	if (pass->how.renew && !link_program(link)->sequence) {
		if (link_attach(pass->instance, link, MODE_ANY, error))
			return -1;
		mended = true;
	} else if (link_mend(pass->instance, link, &mended, error)) {
		return -1;
	}
	*pass->changed |= mended;
	if (mended || !pass->how.network_is_set_up ||
	    !link_is_configured(pass->wishes, &pass->links, link))
		return 0;
	return link_improve(pass->instance, &pass->links, link, pass->wishes->mode, pass->changed,
			    error);
}

static int attach_if_configured(const struct pass *pass, struct link *link, struct error *error)
{
	const struct wanted_link *note = wanted_links_find(&pass->notes, link);
	const enum link_mode mode = pass->wishes->mode;

	if (pass->is_stopped || (note && !note->attached) || link->owner == OWNER_OTHER_MAPS ||
	    !link_is_configured(pass->wishes, &pass->links, link))
		return 0;
	if (link_check(&pass->links, link, mode, error) ||
	    link_attach_unattended(pass->instance, link, mode, pass->how.network_is_set_up, error))
		return -1;
	/* For the checks of the links that lie on it or under it. */
	link->owner = OWNER_US;
	*pass->changed = true;
	return 0;
}

int links_follow(const struct instance *instance, const struct link_wishes *wishes,
		 struct follow_options how, bool *changed, struct error *error)
{
	struct pass pass = { instance, wishes, how, .is_stopped = wanted_links_are_stopped(),
			     .changed = changed };
	bool failed = how.renew && publish_again(instance, error);
	struct link *link;

	if (links_read(instance, &pass.links, error)) {
		vec_free(&pass.links);
		return -1;
	}
	wanted_links_read(&pass.notes);
	vec_for_each(link, &pass.links)
		if (link_is_attached(link) ? tend_attached(&pass, link, error) :
					     attach_if_configured(&pass, link, error))
			failed = true;
	vec_free(&pass.links);
	vec_free(&pass.notes);
	if (links_sync(instance, changed, error) || failed)
		return -1;
	return 0;
}
