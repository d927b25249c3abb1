package shop;

class Größe {
    int prägeMarke(int n) {
        return n * 2;
    }
}
