/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeping the attached interfaces in step with the policy. All of it needs the lock for writing. */
#pragma once

#include "base/error.h"
#include "links/link.h"

/* Adds the egress hooks that only @image needs, so that it takes effect both ways at once. */
int links_prepare_egress(const struct instance *instance, const struct bw_view *image,
			 struct error *error);

/*
 * After a publish. It adds and removes egress hooks until they match the policy, and does
 * links_renew(). If it adds or removes one it sets *@changed, unless that is NULL.
 */
int links_sync(const struct instance *instance, bool *changed, struct error *error);

/*
 * Replaces superseded programs wherever that resets no link. They follow the policy anyway, but
 * pay for a jump, hold their old maps, and would go back to those if the pins went.
 */
void links_renew(const struct instance *instance, struct error *error);
