package shop;

class Japanese {
    boolean check(String t, int n) {
        return t.equals("‰¿Ši•\") && n > 10;
    }
}
