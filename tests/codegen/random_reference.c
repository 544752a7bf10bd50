#include BODIES

#define RUN_IF_IN(group) \
    if (body / GROUP_SIZE == group) run_group_##group(body, in, out);

void run_reference(int body, const row *in, row *out) { EACH_GROUP(RUN_IF_IN) }
