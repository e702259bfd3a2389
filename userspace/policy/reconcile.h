/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Making the kernel follow the host: what the timer, udev and the service's start have in common.
 */
#pragma once

#include "base/error.h"
#include "policy/survey.h"

struct reconciling {
	bool at_boot;		/* a configured interface may be late */
	bool needs_interfaces;	/* a configured one that is not there is a failure */
	bool network_is_set_up; /* so the interfaces have their MTUs */
	bool renews_programs;	/* as a restart and an upgrade must */
	bool changed;		/* the result */
};

/*
 * Attaches to configured interfaces in the best mode, spares listed hosts that this one has come to
 * need, and undoes an overdue trial. It loads no list, and does nothing where nothing is loaded.
 */
int reconcile(struct reconciling *how, struct error *error);

/* Follows an attachment or its end, which can move a limit to another interface of a stack. */
int reconcile_zones(struct error *error);

/* Runs @request, which keeps the lists, and notes in @how whether that changed anything. */
int reconcile_step(struct reconciling *how, const struct load_request *request,
		   struct error *error);
