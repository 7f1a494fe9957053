#ifndef LIST_TABLES_H
#define LIST_TABLES_H
struct tables {
    int unused;
};
#endif
