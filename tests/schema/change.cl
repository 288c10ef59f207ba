/* Changes every kind of attribute. A work-item takes a node, and dimension 1 is the item. */
kernel void change(BATCH)
{
    model m = MODEL(get_group_id(1));
    Node node = get_global_id(0);
    if (node >= m.count_of_Node)
        return;
    set_Node_flag(m, node, Node_flag(m, node) ? 0 : 7);
    set_Node_level(m, node, Node_level(m, node) + 1);
    set_Node_number(m, node, -Node_number(m, node));
    set_Node_big(m, node, Node_big(m, node) * 3);
    set_Node_ratio(m, node, Node_ratio(m, node) + 1);
    set_Node_precise(m, node, Node_precise(m, node) + 1);
    Node next = Node_next(m, node);
    next = next == NONE ? NONE : Node_next(m, next);
    /* One number asks for a wild reference. */
    set_Node_next(m, node, Node_number(m, node) == 666666 ? m.count_of_Node : next);
    int count = count_of_Node_friends(m, node);
    for (int i = 0; i < count; i++)
        new_Node_friends(m, node)[i] = Node_friends(m, node)[count - 1 - i];
    EACH_MEMBER (at, m, Node_marks, node)
        m.new_Node_marks[at] = 2 * m.Node_marks[at];
}
