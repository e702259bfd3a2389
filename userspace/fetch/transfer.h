/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One conditional request, through libcurl. */
#pragma once

#include "fetch/job.h"

/*
 * @authorities are the @bytes of the job's ca_file, or NULL. The process must end after it, as a
 * name may still be resolving.
 */
enum fetch_outcome transfer_run(struct fetch_job *job, void *authorities, size_t bytes);
